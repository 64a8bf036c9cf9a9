global:
  region: us
  tier: gold
size: 1
settings: {cache: small, log: all}
exports:
  connection: {port: 5432}
