"""What a reading says about itself."""

from argparse import ArgumentParser

from wavesift.cli.reading import add_reading_arguments, stream_spectra
from wavesift.io.readers import read
from wavesift.io.readers.notes import Notes, Routine

TABLE = "id;1100;1102;1104\na;0,1;0,2;0,4\nb;0,2;0,3;0,1\nc;0,3;0,3;0,2\n"


def test_streaming_prints_only_the_notes_that_matter(file, capsys):
    add_reading_arguments(parser := ArgumentParser())
    (spectra,) = stream_spectra([file(TABLE + "Mean;0,2;0,3;0,2\n")], parser.parse_args([]))
    (printed,) = capsys.readouterr().err.splitlines()
    assert printed.endswith("left out the summary rows Mean.")
    assert len(spectra.notes) == 5


def test_routine_notes_never_crowd_out_another():
    notes = Notes()
    for n in range(100):
        notes.add(n, ["left out a row" if n == 50 else Routine(f"header in row {n}")])
    assert [n for n in notes.news() if not isinstance(n, Routine)] == ["50: left out a row."]


def test_the_scale_is_recorded_where_the_file_states_it(file):
    rows = "".join(f"{nm},{nm % 7}\n" for nm in range(1100, 1130, 2))
    assert read(file("Wavelength (nm),Reflectance (%)\n" + rows)).scale == "percent"
    assert read(file(TABLE)).scale is None
