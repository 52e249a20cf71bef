"""A book as markdown that an editor can mend, and that is read just as the book is."""
