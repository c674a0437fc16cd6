"""A design behind the streams of the hardware API that GMU proposes for post-quantum cryptography."""
