"""say what was read, and write it as a clean CSV"""

from argparse import ArgumentParser, Namespace

from wavesift.cli import console, delivery
from wavesift.cli.reading import add_reading_arguments, read_spectra


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="+", help="files or folders of spectra")
    delivery.add_output_arguments(parser, "FILE", "for the clean CSV")
    add_reading_arguments(parser)


def run(args: Namespace) -> None:
    from wavesift.io.csv_writer import write_csv
    from wavesift.jobs.inspect.contents import clean_table, facts, in_words

    spectra = read_spectra(args.data, args)
    if args.out:
        with delivery.output_file(args.out) as file:
            write_csv(clean_table(spectra), file)
        console.note(f"Wrote {args.out}.")
    found = facts(spectra)
    if args.json:
        console.emit(found)
    else:
        console.say(in_words(spectra, found))
