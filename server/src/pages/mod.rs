pub fn router(_api: axum::Router) -> axum::Router {
    axum::Router::new()
}
