"""adapt a model to another instrument"""

from argparse import ArgumentParser, Namespace

from wavesift.cli import console, delivery, options
from wavesift.cli.reading import add_reading_arguments, read_spectra


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model_argument(parser)
    for name, text in (
        ("--source", "spectra from the model's instrument"),
        ("--dest", "the same samples, under the same ids, from the other instrument"),
    ):
        parser.add_argument(name, metavar="DATA", nargs="+", required=True, help=text)
    delivery.add_output_arguments(parser, "FILE", "for the new model", required=True)
    add_reading_arguments(parser)


def run(args: Namespace) -> None:
    from wavesift.jobs.transfer.run import transfer
    from wavesift.model.model import load

    model = load(args.model)
    source, dest = read_spectra(args.source, args), read_spectra(args.dest, args)
    result = transfer(model, source, dest, args.interpolate)
    result.model.save(args.out)
    if args.json:
        console.emit(result.records())
    else:
        console.say(result.summary())
    console.note(f"\nWrote {args.out}")
