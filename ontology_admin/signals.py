"""How the apps above hear of ontologies."""

from django.dispatch import Signal

# Sent with `ontology`, inside the transaction that publishes its first revision.
ontology_created = Signal()

# Sent with `ontology` and the snapshots `before` and `after`, ahead of a commit and on a dry run.
# A receiver refuses the edit by raising InputError. `after` may never come to be, so no cache may be keyed
# by its revision; its `structure` is a safe key.
checking_edit = Signal()

# Sent on a dry run with `ontology`, `before`, `after`, `operations`, `user` and `abilities`.
# A receiver may return a dict, which joins the answer.
previewing_edit = Signal()

# Sent with `ontology`, the `revision` row, `before` and `after`, once an edit has been committed.
edit_committed = Signal()

# With `ontology`, when a member opens any of its pages.
page_opened = Signal()
