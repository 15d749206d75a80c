//! The little of SVG that the figures need.

pub(super) struct Svg(String);

pub(super) type Point = (f64, f64);

impl Svg {
    pub fn new() -> Self {
        Self(String::new())
    }

    /// `style` is attributes of our own. Only `text` is escaped.
    pub fn text(&mut self, (x, y): Point, text: &str, style: &str) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, " ");
        self.0 += &format!("<text x='{x:.1}' y='{y:.1}' {style}>{text}</text>\n");
    }

    pub fn line(&mut self, points: &[Point], style: &str) {
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.0 += &format!("<polyline points='{}' fill='none' {style}/>\n", points.join(" "));
    }

    pub fn path(&mut self, path: &str, style: &str) {
        self.0 += &format!("<path d='{path}' {style}/>\n");
    }

    pub fn finish(self, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width:.0}' height='{height:.0}' viewBox='0 0 {width:.0} \
             {height:.0}' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
            self.0
        )
    }
}
