"""Keep the last word of a Run All where its user is looking."""

# Run All scrolls to the last cell and makes it the active one. Where JupyterLab does not anchor
# that view, as on Binder, the outputs above then push the cell out of sight.
KEEP_IN_VIEW = """<script>{
const output = document.currentScript?.parentElement;
const view = output?.closest(".jp-Cell.jp-mod-active")?.closest(".jp-WindowedPanel-outer");
if (view && getComputedStyle(view).overflowAnchor === "none") {
  output.scrollIntoView({ block: "nearest" });
}
}</script>"""
