// Files to and from the server. They travel as they are, outside Bokeh's messages.

let uploading = null

// `purpose` is "open" to show the files, or "keep" to offer them as standards.
function chooseFiles(purpose) {
  const chooser = document.getElementById("chooser")
  chooser.dataset.purpose = purpose
  chooser.click()
}

function cancelUpload() {
  uploading?.abort()
}

function sendFile(address, file, onProgress) {
  return new Promise((resolve, reject) => {
    const request = (uploading = new XMLHttpRequest())
    const fail = (cause) => reject(new Error(`${file.name} was not opened: ${cause}.`))
    request.upload.onprogress = (event) => onProgress(event.loaded)
    request.onload = () => (request.status == 200 ? resolve() : fail(request.statusText))
    request.onerror = () => fail("it could not be copied. If it is a folder, drop the files in it")
    request.onabort = () => reject(new Error(""))
    request.open("PUT", `${address}?name=${encodeURIComponent(file.name)}`)
    request.send(file)
  })
}

async function upload(files, purpose) {
  const limits = document.getElementById("chooser").dataset
  const problem = document.getElementById("upload-problem")
  const status = document.getElementById("upload")
  const [label, bar] = status.children
  const total = files.reduce((sum, file) => sum + file.size, 0)
  const drop = crypto.randomUUID().replaceAll("-", "")
  if (!files.length) return
  problem.hidden = true
  try {
    if (total > limits.maxBytes || files.length > limits.maxFiles) {
      throw new Error(`The limit is ${limits.limit}. For more, run: cuvalence view FILE or FOLDER`)
    }
    let sent = 0
    label.textContent = "Copying"
    status.hidden = false
    for (const file of files) {
      await sendFile(`upload/${drop}`, file, (bytes) => (bar.value = (sent + bytes) / (total || 1)))
      sent += file.size
    }
    await fetch(`${purpose}/${drop}`, { method: "POST" })
  } catch (error) {
    problem.textContent = error.message
    problem.hidden = !error.message
  } finally {
    status.hidden = true
  }
}

addEventListener("change", ({ target }) => {
  if (target.id != "chooser") return
  upload([...target.files], target.dataset.purpose ?? "open")
  target.value = ""
})
addEventListener("dragover", (event) => {
  event.preventDefault()
  document.body.classList.add("dragging")
})
addEventListener("dragleave", () => document.body.classList.remove("dragging"))
addEventListener("drop", (event) => {
  event.preventDefault()
  document.body.classList.remove("dragging")
  upload([...event.dataTransfer.files], "open")
})

function download(address) {
  Object.assign(document.createElement("a"), { href: address, download: "" }).click()
}
