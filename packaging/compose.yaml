# A team's aboard server, behind a proxy on the same host that does TLS. docs/team-server.md says how to run it.
name: aboard

services:
  aboard:
    build: ..
    command:
      - --public-url=${PUBLIC_URL:?Set it to the address that people use, such as https://aboard.example.com}
      - --admin=${ADMIN:?Set it to the handle of the first admin}
      # The proxy's requests come from the gateway of Docker's network, which is in one of these.
      - --trusted-proxy=${TRUSTED_PROXY:-172.16.0.0/12,192.168.0.0/16}
    ports:
      - 127.0.0.1:7410:7410
    volumes:
      - data:/var/lib/aboard
    restart: unless-stopped
    read_only: true
    # For SQLite's temporary files.
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
