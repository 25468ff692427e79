description: The state, logs and resource use of Docker containers. It shows no container's variables or command line.
settings:
  containers: { description: The containers whose state and logs it may read. Default is any., narrows: container }

commands:
  containers:
    description: Every container with its image and status
    when: You need to know what is running or has exited
    run: [docker, ps, --all, --format, 'table {{.Names}}\t{{.Image}}\t{{.Status}}\t{{.Ports}}']
    example: {}
    <<: &daemon
      env: [DOCKER_HOST]
      sockets: [/var/run/docker.sock, "${{ env.DOCKER_HOST }}"]
  unhealthy:
    description: Containers whose health check fails, one a line; nothing when there are none
    when: You need to know whether any container is unwell
    run: [docker, ps, --filter, health=unhealthy, --format, "{{.Names}}: {{.Status}}"]
    example: {}
    <<: *daemon
  state:
    description: One container's status, exit code, restarts, memory limit and whether it was OOM-killed
    when: A container has stopped or keeps restarting
    # Chosen fields only: the whole of inspect includes the container's variables.
    run:
      - docker
      - container
      - inspect
      - --format
      - >-
        status={{.State.Status}} exit_code={{.State.ExitCode}} oom_killed={{.State.OOMKilled}} restarts={{.RestartCount}}
        memory_limit={{.HostConfig.Memory}} finished={{.State.FinishedAt}} error={{.State.Error}}
      - ${{ container }}
    params:
      container: &container { type: string, description: A name or id, pattern: '\w[\w.-]*', max_length: 200 }
    example: { container: web }
    <<: *daemon
  restarts:
    description: One number, how often a container has restarted
    when: You suspect a crash loop
    message: ${{ container }} has restarted ${{ value }} times (limit ${{ limit }})
    run: [docker, container, inspect, --format, "{{.RestartCount}}", "${{ container }}"]
    params: { container: *container }
    example: { container: web }
    <<: *daemon
  logs:
    description: The last lines that one container logged
    when: You need the application's own account
    run: builtin:docker logs ${{ container }} ${{ lines }}
    params:
      container: *container
      lines: { type: integer, min: 1, max: 2000, default: 100 }
    example: { container: web }
    <<: *daemon
  usage:
    description: The processor and memory use of each running container
    when: The host is short of either
    run: [docker, stats, --no-stream, --format, 'table {{.Name}}\t{{.CPUPerc}}\t{{.MemUsage}}']
    example: {}
    <<: *daemon
  disk:
    description: The space taken by images, containers, volumes and the build cache
    when: The disk is filling
    run: docker system df
    example: {}
    <<: *daemon
