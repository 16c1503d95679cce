"""Grade one student's folder, and write the results.json that Gradescope reads.

Run: python examples/autograder.py FOLDER results.json
"""

import json
import sys

from pigcore import PIG, SetupError
from pigcore.arena import grade, submissions


def results(folder, rules=PIG):
    try:
        (result,) = grade(submissions(folder, layout="single"), rules).values()
    except SetupError as error:  # Nothing was handed in, for one.
        return {"score": 0, "output": str(error)}
    # The mark is out of 10. Perfect play takes half of the wins.
    return {"score": round(min(20 * result.share, 10), 1), "output": str(result)}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    text = json.dumps(results(sys.argv[1]))
    with open(sys.argv[2], "w", encoding="utf-8") as file:
        file.write(text)
