"""What runs in a worker. Of Vaak, it may import only modules that need no other package."""
