"""Fill in a gradebook that was exported from Canvas or Moodle, to import it there.

Run: python examples/gradebook.py grades.csv exported.csv COLUMN filled.csv

COLUMN is the assignment's heading in Canvas, such as "Pig (1234)". In Moodle's grading
worksheet it is "Grade".
"""

import csv
import sys


def mark(share):
    """Return a mark out of 10. Perfect play takes half of the wins."""
    return round(min(20 * share, 10), 1)


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def fill(grades, exported, column, filled):
    header, *rows = read(grades)
    students = [dict(zip(header, row, strict=True)) for row in rows]
    header, *rows = read(exported)
    if column not in header:
        sys.exit(f"{exported} has no column {column!r}: choose from {header}")
    # Canvas has the id under "ID". Moodle has it first, as in "Participant 41".
    key = header.index("ID") if "ID" in header else 0
    row_of = {row[key].split()[-1]: row for row in rows if row and row[key].strip()}
    for student in students:
        if student["id"] in row_of:
            row_of[student["id"]][header.index(column)] = mark(float(student["share"]))
        else:
            print(f"{student['name']} is not in {exported}, and has no mark.")
    with open(filled, "x", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    fill(*sys.argv[1:])
