"""The tabs of the Tune, Compare and Research pages."""
