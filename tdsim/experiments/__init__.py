"""Many runs at once, and the comparison of return estimators."""
