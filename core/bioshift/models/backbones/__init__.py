"""Pretrained encoders: any family through `transformers`, and a faster BERT."""
