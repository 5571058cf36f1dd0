"""`propaganda review`: a page on which a reader corrects the model, and the file behind it."""
