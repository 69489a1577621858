// Runs before the first paint, so that a chosen theme never starts as the system's.
try {
  document.documentElement.dataset.theme = localStorage.getItem("goalpost.theme") ?? "";
} catch {
  // Storage is turned off, so no theme was chosen.
}
