# docs/install.md explains the variables and the profiles.
services:
  goalpost:
    build:
      context: .
      target: goalpost
    user: "${GOALPOST_UID:-1000}:${GOALPOST_GID:-1000}"
    ports:
      - "127.0.0.1:4625:4625"
    volumes:
      - data:/data
      - "${GOALPOST_WORKSPACE:-./workspace}:/workspace"
    environment:
      - ANTHROPIC_API_KEY
      - DEEPSEEK_API_KEY
      - GEMINI_API_KEY
      - GOOGLE_API_KEY
      - OPENAI_API_KEY
      - OPENROUTER_API_KEY
      - GOALPOST_TOKEN
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: ["CMD", "curl", "-fsS", "http://127.0.0.1:4625/healthz"]
      interval: 10s
      timeout: 3s

  # It shares the host's loopback, where the `ollama` preset looks for it.
  ollama:
    profiles: [model]
    image: ollama/ollama
    network_mode: service:goalpost
    environment:
      OLLAMA_HOST: 127.0.0.1:11434
    volumes:
      - models:/root/.ollama

  browser:
    profiles: [scenarios]
    image: selenium/standalone-chromium
    shm_size: 2gb
    environment:
      SE_NODE_MAX_SESSIONS: 16
      SE_NODE_OVERRIDE_MAX_SESSIONS: "true"
    healthcheck:
      test: ["CMD", "/opt/bin/check-grid.sh"]
      interval: 5s
      retries: 24

  # It shares the browser's loopback, where each scenario starts its own host.
  scenarios:
    profiles: [scenarios]
    build:
      context: .
      target: scenarios
    network_mode: service:browser
    depends_on:
      browser:
        condition: service_healthy
    environment:
      WEBDRIVER: http://127.0.0.1:4444
    # The scenarios run bubblewrap, which Docker's default profiles forbid.
    security_opt: ["seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"]
    volumes:
      - ./target/scenarios:/src/target/scenarios

volumes:
  data:
  models:
