"use strict";
{
  const [form, button, status, frame] = ["form", "button", "p", "iframe"].map((tag) =>
    document.querySelector(tag),
  );
  const field = (name) => form.elements[name].value;

  async function post(route, body) {
    const headers = { "Content-Type": "application/json" };
    if (field("token")) headers.Authorization = `Bearer ${field("token")}`;
    const reply = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error((await reply.json()).detail);
    return reply;
  }

  async function answer(text, question) {
    if (!question.trim()) return "";
    const [best] = (await (await post("ask", { text, question })).json()).answers;
    if (!best) return "The text has no answer.";
    const words = [best, ...(best.parts ?? [])].map((part) => part.text).join(" | ");
    return `Answer: ${words} (${best.score.toFixed(2)})`;
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    const text = field("text");
    const labels = field("labels").split(",").map((name) => name.trim()).filter(Boolean);
    [button.disabled, status.className, status.textContent] = [true, "", "Reading..."];
    try {
      frame.srcdoc = await (await post("view", { text, labels })).text();
      frame.hidden = false;
      status.textContent = await answer(text, field("question"));
    } catch (error) {
      [status.className, status.textContent] = ["failed", error.message];
    }
    button.disabled = false;
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
}
