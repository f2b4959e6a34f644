"""Questions about all users at once: is a setting better, and for whom?"""
