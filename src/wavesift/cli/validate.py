"""check a model against new reference values"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from wavesift.cli import console, delivery, options
from wavesift.cli.reading import add_reading_arguments, read_spectra
from wavesift.errors import InputError

FAILED = 3  # 1 is a crash and 2 a user's mistake


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = f"The exit status is 0 if every target passes, and {FAILED} if one fails."
    options.add_model_argument(parser)
    add("data", metavar="DATA", nargs="+", help="spectra with reference values")
    add("--target", metavar="NAME", action="append", help="default: all that have values")
    add(
        "--lab-error",
        metavar="[NAME=]SD",
        action="append",
        default=[],
        help="the standard error of the reference method; repeatable",
    )
    add("--group", metavar="COLUMN", help="rows that share a value are scans of one sample")
    options.add_row_arguments(parser)
    add("--order", metavar="COLUMN", help="the time of measurement (default: the rows' order)")
    add("--report", metavar="FILE", type=Path, help="write an HTML page with the control chart")
    add("--correct", choices=["bias", "slope"], help="write a corrected model to --out")
    delivery.add_output_arguments(parser, "FILE", "for the corrected model")
    add_reading_arguments(parser)


def run(args: Namespace) -> int:
    from wavesift.jobs.validate.run import validate
    from wavesift.model.model import load

    if bool(args.correct) != bool(args.out):
        raise InputError(
            "--correct and --out go together: they write a corrected model. "
            "--report FILE writes the findings as a page."
        )
    written = [path for path in (args.out, args.report) if path]
    if len({path.resolve() for path in written}) < len(written):
        raise InputError(f"--out and --report both name {args.out}.")
    validation = validate(
        load(args.model),
        read_spectra(args.data, args),
        args.target,
        lab_error=_lab_error(args.lab_error),
        group=args.group,
        exclude=args.exclude,
        where=args.where,
        order=args.order,
        interpolate=args.interpolate,
    )
    if args.correct:
        validation.corrected(args.correct).save(args.out)
    if args.report:
        command = console.command_line(args.words)
        replace(validation, command=command).save(args.report, args.force)
    if args.json:
        console.emit(validation.records())
    else:
        console.say(validation.summary())
    for path in written:
        console.note(f"Wrote {path}")
    return 0 if validation.passed else FAILED


def _lab_error(texts: list[str]) -> float | dict[str, float]:
    try:
        if len(texts) == 1 and "=" not in texts[0]:
            return float(texts[0])
        return {name.strip(): float(sd) for name, sd in (text.rsplit("=", 1) for text in texts)}
    except ValueError:
        given = ", ".join(texts)
        raise InputError(
            f'--lab-error takes 0.3, or oil=0.3 for each target, not "{given}".'
        ) from None
