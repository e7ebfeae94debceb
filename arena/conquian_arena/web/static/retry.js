// On the page for an error: loads the address again once it has something better to show.
"use strict";
{
  const INTERVAL = 2000;
  const address = document.currentScript.dataset.status;
  let tried = null; // the state of the league in which the address last failed

  async function look() {
    const status = await fetch(address);
    const stamp = status.ok ? (await status.json()).stamp : null;
    if (tried === stamp) return;
    if (stamp && (await fetch(location.href)).ok) location.reload();
    tried = stamp;
  }

  async function retry() {
    if (!document.hidden) await look().catch(() => {});
    setTimeout(retry, INTERVAL);
  }

  setTimeout(retry, INTERVAL);
}
