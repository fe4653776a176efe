"""The form's fields against the settings that come of them."""

from streamlit.testing.v1 import AppTest

from paretoscope.engine.strategies.moead import Moead


def form():
    import streamlit as st

    from paretoscope.app.widgets.settings_form import settings_fields

    from drawing import info_of

    st.session_state["settings"] = settings_fields(info_of("segment"))


def test_each_theta_is_the_one_that_its_label_names():
    page = AppTest.from_function(form, default_timeout=60)
    page.session_state["method_box"] = "adamo"
    page.run()
    assert page.session_state["settings"].theta == Moead(size=2).theta

    for label, theta in (("as printed", "printed"), ("mean", "mean"), ("at 5", 5)):
        box = next(box for box in page.selectbox if box.label == "Penalty θ")
        assert label in box.format_func(theta)
        box.set_value(theta).run()
        assert page.session_state["settings"].theta == theta
