"""Every format that an earlier release stored. No other module knows what those looked like.

Each module here is imported only once its caller has found something that is out of date.
"""
