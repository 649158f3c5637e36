"""write the simulated benchmark of the mod-VIP-MCUVE paper"""

from argparse import ArgumentParser, Namespace

from wavesift.cli import console, delivery


def add_arguments(parser: ArgumentParser) -> None:
    delivery.add_output_arguments(parser, "FILE", "for the CSV", required=True)
    parser.add_argument("--noise", metavar="SD", type=float, default=0.03, help="default 0.03")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default 0")


def run(args: Namespace) -> None:
    from wavesift.errors import listing
    from wavesift.io.csv_writer import write_csv
    from wavesift.simulation import PAPER_COEFFICIENTS, paper_simulation

    table = paper_simulation(args.noise, args.seed)
    with delivery.output_file(args.out) as file:
        write_csv(table, file)
    true = list(PAPER_COEFFICIENTS)
    if args.json:
        console.emit({"file": str(args.out), "n_samples": len(table), "true_variables": true})
    else:
        console.say(f"Wrote {len(table)} simulated samples to {args.out}.")
        console.say(f"y depends on variables {listing(true)}. Calibrate: --target y --split set")
