// Jupyter closes the connection at a message over its size limit, so a file goes in chunks.
const CHUNK_BYTES = 2 ** 19;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = document.createElement("button");
  button.className = "jupyter-widgets jupyter-button widget-upload";
  button.textContent = model.get("description");
  button.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be picked again
    if (!file) return;
    const { name, size } = file;
    button.disabled = true;
    try {
      if (size > model.get("max_bytes")) return model.send({ name, size });
      for (let start = 0; start < size || start === 0; start += CHUNK_BYTES) {
        const chunk = await file.slice(start, start + CHUNK_BYTES).arrayBuffer();
        model.send({ name, size, start }, undefined, [chunk]);
      }
    } catch (error) {
      model.send({ name, size, error: error.message });
    } finally {
      button.disabled = false;
    }
  };
  el.append(button, input);
}

export default { render };
