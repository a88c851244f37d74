"""Networks on a backbone: a pair classifier, a tagger and a masked language model."""
