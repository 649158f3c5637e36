"""The table of methods, for the command line, `calibrate`, `Calibrator` and the report.

Classes are named, not imported, so that listing the methods loads no numerical library.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from wavesift.errors import unknown

DEFAULT = "mod-vip-mcuve"
# By default `compare` runs the paper's method, its rivals, and the other quick ones.
COMPARED = (
    *(DEFAULT, "pls", "autoscaled-pls", "vip", "mcuve"),
    *("opls-vip", "sr", "jackknife", "shaving", "cars", "ipls", "fipls", "bipls", "spa", "covsel"),
)


@dataclass(frozen=True)
class Method:
    where: str  # of a dataclass whose fields are the method's settings
    score: str  # what its score of a channel is, for the label of a figure
    preset: Mapping[str, Any] = field(default_factory=dict)
    robust: bool = False  # whether it sets suspects aside unless told not to


METHODS = {
    DEFAULT: Method("selectors.mod_vip_mcuve:ModVIPMCUVE", "Reliability"),
    "pls": Method("selectors.full_spectrum:FullSpectrum", "VIP"),
    "autoscaled-pls": Method("selectors.full_spectrum:FullSpectrum", "VIP", {"scale": True}),
    "vip": Method("selectors.vip:VIP", "VIP"),
    "mcuve": Method("selectors.mcuve:MCUVE", "Reliability"),
    "opls-vip": Method("selectors.opls_vip:OPLSVIP", "Total OPLS-VIP"),
    "sr": Method("selectors.selectivity_ratio:SelectivityRatio", "Selectivity ratio"),
    "jackknife": Method("selectors.jackknife:JackKnife", "|t| of the coefficient"),
    "shaving": Method("selectors.shaving:Shaving", "Share of rounds survived"),
    "cars": Method("selectors.cars:CARS", "Share of rounds survived"),
    "random-frog": Method("selectors.random_frog:RandomFrog", "Share of steps held"),
    "ipls": Method("selectors.ipls:IPLS", "sd of y / least error", {"mode": "single"}),
    "fipls": Method("selectors.ipls:IPLS", "Share of steps held", {"mode": "forward"}),
    "bipls": Method("selectors.ipls:IPLS", "Share of steps held", {"mode": "backward"}),
    "sipls": Method("selectors.ipls:IPLS", "sd of y / least error", {"mode": "synergy"}),
    "mwpls": Method("selectors.ipls:IPLS", "sd of y / least error", {"mode": "window"}),
    "spa": Method("selectors.spa:SPA", "How early it was picked"),
    "covsel": Method("selectors.covsel:CovSel", "How early it was picked"),
    "vissa": Method("selectors.vissa:VISSA", "Last sampling weight"),
    "ga": Method("selectors.genetic:GA", "Share of winning subsets"),
    "auto": Method("auto.ensemble:Auto", "Learned weight", robust=True),
    "auto-linear": Method("auto.ensemble:Auto", "Learned weight", {"nonlinear": False}, True),
}


def configure(name: str, settings: Mapping[str, Any]) -> Any:
    """Return the method of that name with these settings, checked."""
    from wavesift.methods.settings import checked

    if name not in METHODS:
        raise unknown("method", name, METHODS)
    method = METHODS[name]
    return checked(resolve_name(f"wavesift.methods.{method.where}"), {**method.preset, **settings})
