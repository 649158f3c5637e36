"""write a linear model as a coefficient table"""

import sys
from argparse import ArgumentParser, Namespace

from wavesift.cli import console, delivery, options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model_argument(parser)
    parser.add_argument("--target", metavar="NAME", action="append", help="default: every one")
    delivery.add_output_arguments(parser, "FILE", "for the CSV (default: standard output)")


def run(args: Namespace) -> None:
    from wavesift.io.csv_writer import write_csv
    from wavesift.model.model import load

    table = load(args.model).export(args.target)
    if args.out:
        with delivery.output_file(args.out) as file:
            write_csv(table, file)
    if args.json:
        console.emit(table.to_dict("records"))
    elif not args.out:
        write_csv(table, sys.stdout)
