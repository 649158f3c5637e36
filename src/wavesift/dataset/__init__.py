"""What a fit is given: scans, which sample and batch each belongs to, the response, and folds."""
