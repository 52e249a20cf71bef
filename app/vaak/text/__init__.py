"""From text as people type it to segments as they are spoken."""
