"""`autoupdate`: choosing and comparing releases."""
