"""One-dimensional convolutions that stream, in a C++ kernel. Piper and Kokoro share them."""
