"""apply a model to new spectra"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from wavesift.cli import console, delivery, options
from wavesift.cli.reading import add_reading_arguments, stream_spectra


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model_argument(parser)
    parser.add_argument("data", metavar="DATA", nargs="+", help="files or folders of spectra")
    delivery.add_output_arguments(parser, "FILE", "for the CSV (default: standard output)")
    add_reading_arguments(parser)


def run(args: Namespace) -> None:
    from msgspec import json

    from wavesift.io.csv_writer import write_csv
    from wavesift.model.model import load

    model = load(args.model)
    with delivery.output_file(args.out) if args.out else nullcontext(sys.stdout) as file:
        listed = 0
        for number, spectra in enumerate(stream_spectra(args.data, args)):
            table = model.predict(spectra, args.interpolate)
            if args.out or not args.json:
                write_csv(table, file, header=number == 0)
            if args.json and len(table):  # one list, written in parts so that memory stays flat
                items = json.encode(table.to_dict("records"))[1:-1].decode()
                sys.stdout.write(("," if listed else "[") + items)
                listed += len(table)
    if args.json:
        console.say("]" if listed else "[]")
