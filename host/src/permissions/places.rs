//! The well-known files that the policy keeps from the model. Relative paths start at the home folder.

/// Shell start-up files and histories are here because people export their keys in them.
pub(super) const CREDENTIALS: &[&str] = &[
    ".ssh",
    ".gnupg",
    ".password-store",
    ".local/share/keyrings",
    "Library/Keychains",
    ".aws",
    ".azure",
    ".config/gcloud",
    ".gsutil",
    ".boto",
    ".s3cfg",
    ".oci",
    ".config/doctl",
    ".kube",
    ".docker",
    ".config/containers/auth.json",
    ".config/rclone",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".netrc",
    ".git-credentials",
    ".config/git/credentials",
    ".config/gh",
    ".config/glab-cli",
    ".pgpass",
    ".npmrc",
    ".pypirc",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".gem/credentials",
    ".cache/huggingface/token",
    ".codex/auth.json",
    ".claude/.credentials.json",
    ".local/share/opencode/auth.json",
    ".bashrc",
    ".bash_profile",
    ".profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".config/fish",
    ".bash_history",
    ".zsh_history",
    ".local/share/fish",
];

/// Variables that name such a file.
pub(super) const CREDENTIAL_PATH_VARIABLES: &[&str] = &[
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AZURE_CONFIG_DIR",
    "CLOUDSDK_CONFIG",
    "GNUPGHOME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "KUBECONFIG",
    "SSH_AUTH_SOCK",
];

/// The page keeps the host's token in the browser's storage.
pub(super) const BROWSER_PROFILES: &[&str] = &[
    ".mozilla",
    ".config/mozilla",
    ".config/google-chrome",
    ".config/chromium",
    ".config/BraveSoftware",
    ".config/microsoft-edge",
    "snap/firefox",
    "snap/chromium",
    ".var/app/org.mozilla.firefox",
    "Library/Application Support/Firefox",
    "Library/Application Support/Google/Chrome",
    "Library/Containers/com.apple.Safari",
];

/// They start programs in the person's name. They matter when the workspace holds the home folder.
pub(super) const LAUNCHERS: &[&str] =
    &[".gitconfig", ".config/git", ".config/autostart", ".config/systemd", "Library/LaunchAgents"];
