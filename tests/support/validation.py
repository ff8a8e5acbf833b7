"""`respread validate`, for tests of policies and scheduler configurations."""

from __future__ import annotations

from . import program

HEAD = "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n"


def validate(*args) -> dict:
    """The JSON result, having checked that the exit code agrees with it."""
    result = program.run("validate", "-o", "json", *args, code=None)
    return result.expect(0 if result.json["valid"] else 2).json


def validate_each(policies) -> list:
    """For each policy, in one run: its problems, and what it came to or None."""
    folder = program.new_folder()
    paths = [str(program.write(f"{i}.yaml", each, folder)) for i, each in enumerate(policies)]
    result = validate(*paths)
    loaded = {each.pop("file"): each for each in result["policies"]}
    return [
        ([each for each in result["problems"] if each["file"].startswith(path)], loaded.get(path))
        for path in paths
    ]


def lines(problems) -> list:
    return [f"{each['severity']}: {each['message']}" for each in problems]


def assert_problems(test, problems, expected) -> None:
    """`expected` has a "severity: part of the message" for each problem, or is one such."""
    expected = [expected] if isinstance(expected, str) else expected
    test.assertEqual(len(problems), len(expected), lines(problems))
    for problem, wanted in zip(problems, expected):
        severity, _, part = wanted.partition(": ")
        test.assertIn(part, problem["message"])
        test.assertEqual(problem["severity"], severity, problem["message"])
