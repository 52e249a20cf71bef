"""Other vendors' APIs. Each only translates: requests in, and audio, times and errors out."""
