"""A shell starts its background jobs with SIGINT ignored, where the tests of Ctrl-C would never end."""

import signal

signal.signal(signal.SIGINT, signal.default_int_handler)
