"""`validate`: a saved model against new lab values, and its correction."""
