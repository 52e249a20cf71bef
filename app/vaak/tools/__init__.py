"""What the commands do beyond speaking: narration, the doctor, benchmarks and review."""
