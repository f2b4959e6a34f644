from playwright.sync_api import expect

from tests.browser.driving import view
from tests.evidence.test_experiment import simulated


def test_a_test_is_planned_and_then_read(page, site, engine, tmp_path):
    page.goto(f"{site}/experiment?base_rate=5&change=10")
    expect(page.get_by_text("Give them, and the plan appears")).to_be_visible()
    page.get_by_role("textbox", name="New users a day").fill("10000")
    page.keyboard.press("Enter")
    expect(view(page, "plan")).to_contain_text("Run it for 154 days")

    page.get_by_role("tab", name="Read it").click()
    boxes = page.locator("input[type=file]")
    expect(boxes).to_have_count(2)
    log, arms = simulated(engine, 0, lift=0.3)
    for place, table in enumerate((log, arms)):
        table.to_pandas().to_csv(tmp_path / f"{place}.csv", index=False)
        boxes.nth(place).set_input_files(tmp_path / f"{place}.csv")
        expect(page.get_by_text(f"{place}.csv ·")).to_be_visible()
    expect(view(page, "test_changes")).to_contain_text("People's own choices broadened")
    expect(view(page, "test_results")).to_contain_text("Users who chose anything")
