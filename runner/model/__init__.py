"""Everything between a question for a language model and its parsed answer. `session.Session` is the way in.

Importing this package is cheap: an SDK and the price list are loaded by the first request.
"""
