"""The measures of SemEval-2020 Task 11."""
