apiVersion: v2
name: region
version: 1.0.0
