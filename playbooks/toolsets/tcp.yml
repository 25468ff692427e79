description: Whether listed ports take connections. Nothing is sent to them.
settings:
  hosts:
    description: The hosts that it may reach, each with its port, such as db.example.com:5432.
    required: true
    narrows: address

commands:
  connect:
    description: One number, the seconds that a TCP connection takes to open; it fails when none opens
    when: You need to know whether a server that is not a web server is listening
    message: ${{ address }} takes ${{ value }} s to connect (limit ${{ limit }})
    run: builtin:tcp connect ${{ address }}
    params:
      address: { type: string, description: A host and its port }
    example: { address: "db.example.com:5432" }
    network: true
    retries: 1
