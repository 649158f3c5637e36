"""choose the samples to send to the lab"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from wavesift.cli import console, delivery, options
from wavesift.cli.reading import add_reading_arguments, read_spectra


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", nargs="+", help="files or folders of spectra")
    add("--count", metavar="N", type=int, required=True, help="how many samples")
    add("--model", metavar="MODEL", help="pick those that this model lacks most")
    options.add_choosing_arguments(parser)
    delivery.add_output_arguments(parser, "FILE", "for the CSV (default: standard output)")
    add_reading_arguments(parser)


def run(args: Namespace) -> None:
    from wavesift.io.csv_writer import write_csv
    from wavesift.jobs.pick.run import pick
    from wavesift.model.model import load

    model = load(args.model) if args.model else None
    spectra, chosen = read_spectra(args.data, args), options.choosing_options(args)
    table = pick(spectra, args.count, model=model, interpolate=args.interpolate, **chosen)
    if args.out or not args.json:
        with delivery.output_file(args.out) if args.out else nullcontext(sys.stdout) as file:
            write_csv(table, file)
    if args.json:
        console.emit(table.to_dict("records"))
