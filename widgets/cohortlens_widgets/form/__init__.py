"""The start notebook's form, which takes a user's files to a report with no code typed."""

from cohortlens_widgets.form.widget import StudyForm

__all__ = ["StudyForm"]
