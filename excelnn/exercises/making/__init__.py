"""From a lesson and a class list to worksheets and their key."""
