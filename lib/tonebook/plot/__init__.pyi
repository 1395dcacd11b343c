from .pitch_contours import contours as contours
from .style import use_style as use_style
