// Signing in from a link, uploading, and keeping an entrant's page up to date.
"use strict";
{
  const byId = (id) => document.getElementById(id);

  function takeToken() {
    if (!byId("token") || !location.hash || location.hash === "#main") return;
    byId("token").value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname); // out of the address bar
    // It waits for a press, or a stranger's link could sign someone in as that stranger.
    byId("token").labels[0].firstChild.textContent = "Your link is filled in. Press Sign in.";
    byId("token").form.querySelector("button").focus();
  }

  async function refresh() {
    const state = await fetch("api/me");
    if (state.status === 401) return location.reload();
    if (!state.ok) return;
    const { summary, stamp } = await state.json();
    byId("summary").textContent = summary;
    if (stamp === byId("changing").dataset.stamp) return;
    const html = await (await fetch("me.html")).text();
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("changing");
    if (!fresh) return;
    keepingFocus(() => byId("changing").replaceWith(fresh));
    if (byId("sending").dataset.sent && fresh.dataset.waiting === "0") {
      say(`${fresh.querySelector(".badge").textContent}: see below.`);
    }
  }

  async function follow(tick) {
    const due = byId("changing").dataset.waiting !== "0" || tick % 5 === 4;
    if (due && !document.hidden) await refresh().catch(() => {}); // the next one may get through
    setTimeout(follow, 1000, tick + 1);
  }

  function say(text, sent = "") {
    Object.assign(byId("sending"), { textContent: text }).dataset.sent = sent;
  }

  async function send(form) {
    if (form.file.files[0].size > form.dataset.most) return say(form.dataset.tooLarge);
    say("Sending…");
    try {
      const response = await fetch("api/submissions", { method: "POST", body: new FormData(form) });
      if (!response.ok) return say((await response.json()).error);
    } catch {
      return say("It did not arrive. Send a file and not a folder, or check your connection.");
    }
    form.reset();
    say("It has arrived, and is waiting for its trial.", "yes");
    await refresh();
  }

  function takeUploads(form) {
    form.addEventListener("submit", (event) => (event.preventDefault(), send(form)));
    // Anywhere on the page, or a near miss would open the file in place of it.
    for (const kind of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(kind, (event) => {
        event.preventDefault();
        form.classList.toggle("over", kind === "dragover");
        const files = kind === "drop" ? event.dataTransfer.files : [];
        if (files.length > 1) say("Put several files in a zip, and drop that.");
        if (files.length !== 1) return;
        form.file.files = files;
        send(form);
      });
    }
  }

  document.addEventListener("submit", (event) => {
    const { sure } = event.target.dataset;
    if (sure && !confirm(sure)) event.preventDefault();
  });
  addEventListener("hashchange", takeToken);
  takeToken();
  if (byId("upload")) {
    takeUploads(byId("upload"));
    follow(0);
  }
}
