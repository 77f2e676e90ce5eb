const container = document.getElementById("reference");
window.Scalar.createApiReference(container, JSON.parse(container.dataset.configuration));
