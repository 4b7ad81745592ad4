"""What readers do. Each module here is a task, a kind of `StudyPlan`, and is found by itself.

The folders hold what the tasks of one page in the browser share. Nothing outside imports from here.
"""
