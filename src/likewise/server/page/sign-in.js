const form = document.querySelector("form");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const response = await fetch("/api/v1/session", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ token: form.token.value }),
  }).catch(/** @returns {null} */ () => null);
  if (response?.ok) return location.reload();
  const problem = response ? (await response.json()).detail : "The server does not answer.";
  document.querySelector("[role=alert]").textContent = problem;
});
