"""Which sheets a lesson gets, in teaching order."""
